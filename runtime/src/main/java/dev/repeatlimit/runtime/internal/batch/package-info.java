/** Request batching, for the Redis and JDBC stores. */
@NullMarked
package dev.repeatlimit.runtime.internal.batch;

import org.jspecify.annotations.NullMarked;
