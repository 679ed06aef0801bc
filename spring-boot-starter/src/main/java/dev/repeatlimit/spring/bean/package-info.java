/** Adds the guard to the Spring proxy of each bean that has guarded methods. Internal. */
@NullMarked
package dev.repeatlimit.spring.bean;

import org.jspecify.annotations.NullMarked;
