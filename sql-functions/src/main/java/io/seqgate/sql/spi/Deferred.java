package io.seqgate.sql.spi;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Routine.NonBlocking} body returns in place of a value when its result depends on a
 * future, which may already be complete.
 *
 * @param future what the body waits for. For a request to the store, this must be the request's own
 *     future and not one derived from it, so that an interrupt does not abandon a request that may
 *     have taken effect.
 * @param continuation the rest of the body. It obtains the outcome of {@code future} from {@link
 *     QueryContext#await}, and returns the value of the call. It runs exactly once, on the thread
 *     that runs the statement, unless the cursor is closed first. On the event loop it runs only
 *     after {@code future} has completed. It must not use the {@link RoutineCall}.
 */
public record Deferred(CompletableFuture<?> future, Supplier<@Nullable Object> continuation) {}
