module dev.repeatlimit.runtime {
  requires transitive dev.repeatlimit;
  requires transitive java.sql;
  requires com.github.benmanes.caffeine;
  requires jdk.unsupported; // For Objenesis, which does not ask for it.
  requires org.objenesis;
  requires org.slf4j;
  requires static transitive org.jspecify;
  requires static com.fasterxml.jackson.databind;
  requires static com.zaxxer.hikari;
  requires static micrometer.core;
  requires static reactor.core;
  requires static redisson;
  requires static tools.jackson.databind;

  exports dev.repeatlimit.runtime;
  exports dev.repeatlimit.runtime.jackson;
  exports dev.repeatlimit.runtime.jdbc;
  exports dev.repeatlimit.runtime.memory;
  exports dev.repeatlimit.runtime.micrometer;
  exports dev.repeatlimit.runtime.reactor;
  exports dev.repeatlimit.runtime.redis;
  exports dev.repeatlimit.runtime.wrapper;
  exports dev.repeatlimit.runtime.internal.call to dev.repeatlimit.spring;

  uses dev.repeatlimit.runtime.internal.call.ResultClassifier;
}
