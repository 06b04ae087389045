/**
 * SQL fragments that commands generate, in a form that both PostgreSQL and Seqgate accept. May use
 * the store's API and the SQL module's identifier quoting and type names.
 */
package io.seqgate.gateway.script;
