package dev.repeatlimit.spring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig({
  RepeatLimitAutoConfiguration.class,
  WiringTest.WebOrders.class,
  WiringTest.Plain.class
})
@TestPropertySource(properties = "repeatlimit.store=memory")
class MocksTest {
  @MockitoSpyBean WiringTest.WebOrders spy;
  @MockitoBean WiringTest.Plain mock;
  @Autowired WiringTest.Orders orders;
  @Autowired ApplicationContext context;

  @RepeatedTest(2) // The second run fails unless the spy was reset.
  void spyBean_stubbedAndVerified_isBehindGuard(RepetitionInfo run) {
    int id = run.getCurrentRepetition();
    Mockito.verifyNoInteractions(spy);
    doThrow(new ArithmeticException()).doCallRealMethod().when(spy).create(id);
    assertThatThrownBy(() -> orders.create(id)).isInstanceOf(ArithmeticException.class);
    TestApplications.assertGuarded(() -> orders.create(id));
    verify(spy, times(2)).create(id);
  }

  @Test
  void mockBean_duplicateCall_isNotGuarded() {
    context.getBean(WiringTest.Plain.class).pay(1);
    context.getBean(WiringTest.Plain.class).pay(1);
    verify(mock, times(2)).pay(1);
  }
}
