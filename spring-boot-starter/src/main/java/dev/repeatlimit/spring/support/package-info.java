/** Properties, class metadata and class path checks for the other packages. Internal. */
@NullMarked
package dev.repeatlimit.spring.support;

import org.jspecify.annotations.NullMarked;
