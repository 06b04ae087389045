/**
 * The configuration parameters of SET and SHOW: their definitions, and their values in one session.
 * This package may use {@code type}, {@code error} and the store's API.
 */
package io.seqgate.sql.setting;
