package io.seqgate.store.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares the {@link FormatVersion} that added a record component, an enum constant, or a record
 * of a sealed interface.
 *
 * <p>Older versions omit such a component and read it as its default value. Writing any other
 * value, or such a constant or record, in an older version fails rather than losing data.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.TYPE})
public @interface Since {
  int value();

  /**
   * The default value of a {@code long}, {@code int} or {@code boolean} (0 or 1) component. A
   * component of any other type must be an {@link OptionalField}, and defaults to null.
   */
  int defaultValue() default 0;
}
