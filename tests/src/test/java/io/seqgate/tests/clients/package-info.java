/**
 * Tests unmodified third-party clients. Where possible, a test also runs on PostgreSQL 18, which
 * shows that its expectations are PostgreSQL's behaviour. The scripts in other languages are in
 * {@code tests/clients}.
 */
package io.seqgate.tests.clients;
