/**
 * Provides the runtime with the caller's transaction, identity and thread-local state. Internal.
 */
@NullMarked
package dev.repeatlimit.spring.context;

import org.jspecify.annotations.NullMarked;
