/** The Redis script, and its transport through Redisson. */
@NullMarked
package dev.repeatlimit.runtime.internal.redis;

import org.jspecify.annotations.NullMarked;
