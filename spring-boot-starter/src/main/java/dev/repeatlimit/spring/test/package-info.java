/** Integration with the Spring TestContext framework. Internal. */
@NullMarked
package dev.repeatlimit.spring.test;

import org.jspecify.annotations.NullMarked;
