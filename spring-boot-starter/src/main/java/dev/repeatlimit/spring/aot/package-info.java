/** Runtime hints for Spring AOT. Internal. */
@NullMarked
package dev.repeatlimit.spring.aot;

import org.jspecify.annotations.NullMarked;
