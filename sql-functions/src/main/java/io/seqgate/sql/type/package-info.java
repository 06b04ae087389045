/**
 * PostgreSQL's data types: their value representations, text and binary formats, ordering and
 * casts. This package may use only {@code error}.
 */
package io.seqgate.sql.type;
