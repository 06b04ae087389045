/**
 * Overloads a node that has a small heap, and checks that it keeps running and keeps serving
 * well-behaved clients.
 */
package io.seqgate.tests.load;
