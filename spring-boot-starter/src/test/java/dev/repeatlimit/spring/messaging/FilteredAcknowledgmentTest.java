package dev.repeatlimit.spring.messaging;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.transaction.support.TransactionTemplate;

class FilteredAcknowledgmentTest {
  private final Acknowledgment original = mock(Acknowledgment.class);
  private final Acknowledgment filtered =
      new FilteredAcknowledgment(
          original,
          new FilteredBatch(List.of("done", "a", "a", "b", "done"), List.of("a", "b"), null));

  @ParameterizedTest
  @CsvSource({"-1, -1", "0, 2", "1, 4", "2, 5"})
  void acknowledge_index_includesFollowingRemovedElements(int index, int expectedIndex) {
    filtered.acknowledge(index);

    verify(original).acknowledge(expectedIndex);
  }

  @ParameterizedTest
  @CsvSource({"-1, -1", "0, 1", "1, 3", "2, 5"})
  void nack_index_namesSameElement(int index, int expectedIndex) {
    filtered.nack(index, Duration.ZERO);

    verify(original).nack(expectedIndex, Duration.ZERO);
  }

  @Test
  void nack_inTransaction_redeliversWholeBatch() {
    new TransactionTemplate(new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")))
        .executeWithoutResult(_ -> filtered.nack(1, Duration.ZERO));

    verify(original).nack(0, Duration.ZERO);
  }
}
