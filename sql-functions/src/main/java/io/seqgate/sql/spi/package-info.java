/**
 * The interfaces of the query engine: what functions, relations and the session implement or call.
 *
 * <p>The engine knows no relation, function or operator by name, except those that SQL's syntax
 * implies. It obtains them as {@code Relation} and {@code Routine} from the session's {@code
 * QueryContext}.
 *
 * <p>Code waits for a future in one way: {@code QueryContext.await}, which blocks a worker. A
 * routine that must also run on the event loop returns a {@code Deferred}, so that the engine calls
 * its continuation, and thus {@code await}, only once the future is complete.
 *
 * <p>May use {@code error}, {@code ast} and {@code type}.
 */
package io.seqgate.sql.spi;
