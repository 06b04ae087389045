package io.seqgate.client.hibernate;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.IdGeneratorType;

/**
 * Generates an entity's ID from a Seqgate sequence: {@code @Id @SeqgateId("orders") Long id}. The
 * ID is known before the insert, so inserts can still be batched. Hibernate settings configure the
 * connection to Seqgate; see {@link SeqgateIdGenerator}.
 */
@IdGeneratorType(SeqgateIdGenerator.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface SeqgateId {
  /** The sequence's name, in the syntax of the argument of {@code nextval}. */
  String value();

  /** The number of IDs in each reservation, or 0 to adapt to the allocation rate. */
  long rangeSize() default 0;
}
