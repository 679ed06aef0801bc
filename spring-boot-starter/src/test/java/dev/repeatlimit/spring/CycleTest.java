package dev.repeatlimit.spring;

import static dev.repeatlimit.spring.TestApplications.assertGuarded;
import static dev.repeatlimit.spring.TestApplications.createInMemory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.annotation.Scheduled;

class CycleTest {
  static class Job {
    @Autowired Helper helper;

    @Scheduled(fixedDelay = 10)
    @RepeatExecuteLimit(
        keys = {},
        durationTime = 60,
        onDuplicate = OnDuplicate.SKIP)
    void run() {}
  }

  static class Helper {
    @Autowired Job job;
  }

  @Test
  void scheduledMethod_inDependencyCycle_failsStartUp() {
    TestApplications.createInMemory(Job.class, Helper.class)
        .withAllowCircularReferences(true)
        .run(context ->
            assertThat(context).getFailure().hasStackTraceContaining("is in a dependency cycle"));
  }

  static class Ping {
    @Autowired private Pong pong;

    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void hit(int id) {}

    Pong pong() {
      return pong;
    }
  }

  static class Pong {
    @Autowired private Ping ping;

    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void hit(int id) {}

    Ping ping() {
      return ping;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dependencyCycle_bothBeans_areGuarded(boolean advised) {
    createInMemory(
            Ping.class, Pong.class, advised ? WiringTest.Counting.class : WiringTest.Plain.class)
        .withAllowCircularReferences(true)
        .run(context -> {
          Ping ping = context.getBean(Ping.class);
          assertThat(ping.pong().ping()).isSameAs(ping);
          assertGuarded(() -> ping.hit(1));
          assertGuarded(() -> ping.pong().hit(1));
        });
  }
}
