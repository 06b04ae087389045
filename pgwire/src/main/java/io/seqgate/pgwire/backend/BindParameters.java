package io.seqgate.pgwire.backend;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Bind message. Connections share it, so neither it nor its byte arrays may be modified.
 *
 * @param parameters each value as it was sent, or null for NULL
 * @param parameterFormats no codes, one for all values, or one for each; 0 is text and 1 is binary
 * @param resultFormats the same for the result columns; their number has not been validated
 */
public record BindParameters(
    String portalName,
    String statementName,
    List<byte @Nullable []> parameters,
    List<Integer> parameterFormats,
    List<Integer> resultFormats) {}
