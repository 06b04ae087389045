/** Tests the permitted dependencies between modules and packages. */
package io.seqgate.tests.architecture;
