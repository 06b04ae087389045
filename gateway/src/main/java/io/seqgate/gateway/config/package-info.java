/**
 * A node's settings, each declared once, and their sources: flags, variables and a YAML file. May
 * use the option types of the store and of the protocol server.
 */
package io.seqgate.gateway.config;
