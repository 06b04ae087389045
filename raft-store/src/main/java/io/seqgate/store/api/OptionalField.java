package io.seqgate.store.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares that a record component is encoded with a presence flag, so that it can be null. Unlike
 * {@code @Nullable}, this is part of the format: never add it to or remove it from a released type.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface OptionalField {}
