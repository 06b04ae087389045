/** Tests lock waits between sessions, and each way in which a wait or a transaction can end. */
package io.seqgate.tests.transactions;
