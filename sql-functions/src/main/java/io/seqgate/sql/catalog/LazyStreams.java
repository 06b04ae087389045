package io.seqgate.sql.catalog;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Stream operations that remain lazy when the stream is consumed through an iterator. */
public final class LazyStreams {
  private LazyStreams() {}

  /**
   * Equivalent to {@link Stream#flatMap}, which buffers each inner stream entirely when it is
   * consumed through an iterator.
   */
  public static <A, B> Stream<B> flatMap(Stream<A> outer, Function<A, Stream<B>> mapper) {
    Iterator<A> outerIterator = outer.iterator();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<B>(Long.MAX_VALUE, Spliterator.ORDERED) {
          private Spliterator<B> inner = Spliterators.emptySpliterator();

          @Override
          public boolean tryAdvance(Consumer<? super B> action) {
            while (!inner.tryAdvance(action)) {
              if (!outerIterator.hasNext()) {
                return false;
              }
              inner = mapper.apply(outerIterator.next()).spliterator();
            }
            return true;
          }
        },
        false);
  }
}
