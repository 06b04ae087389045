/** Damaged data directories, and the backup that reads them. */
package io.seqgate.tests.recovery;
