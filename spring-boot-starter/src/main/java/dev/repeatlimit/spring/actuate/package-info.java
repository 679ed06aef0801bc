/** MeterConfiguration, the health indicator and the actuator endpoint. Internal. */
@NullMarked
package dev.repeatlimit.spring.actuate;

import org.jspecify.annotations.NullMarked;
