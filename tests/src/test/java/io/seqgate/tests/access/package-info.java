/** Tests which operations each privilege permits. */
package io.seqgate.tests.access;
