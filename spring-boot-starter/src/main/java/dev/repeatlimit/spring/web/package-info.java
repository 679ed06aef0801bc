/** Problem details and stored responses, for Spring MVC and WebFlux. Internal. */
@NullMarked
package dev.repeatlimit.spring.web;

import org.jspecify.annotations.NullMarked;
