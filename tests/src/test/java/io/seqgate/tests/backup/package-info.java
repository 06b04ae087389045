/** Tests {@code seqgate backup} and {@code seqgate restore}. */
package io.seqgate.tests.backup;
