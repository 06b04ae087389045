package io.seqgate.store.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares the code, from 0 to 126, that identifies an enum constant or a record of a sealed
 * interface in encoded form. A released code is never changed or reused. Enum constants are
 * declared in ascending order of their codes.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD})
public @interface Tag {
  int value();
}
