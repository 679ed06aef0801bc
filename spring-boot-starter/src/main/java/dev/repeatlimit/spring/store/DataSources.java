package dev.repeatlimit.spring.store;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** Selects the data source of the JDBC store. Loaded only if spring-jdbc is on the class path. */
final class DataSources {
  private static final Pattern ROUTING_TYPE =
      Pattern.compile(".*Routing.*DataSource|ShardingSphereDataSource");

  private DataSources() {}

  /** Throws if {@code dataSource} chooses its database by the calling thread. */
  static void requireSingleDatabase(DataSource dataSource) {
    if (dataSource instanceof DelegatingDataSource delegating
        && delegating.getTargetDataSource() != null) {
      requireSingleDatabase(delegating.getTargetDataSource());
    } else if (Stream.<Class<?>>iterate(
            dataSource.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> ROUTING_TYPE.matcher(type.getSimpleName()).matches())) {
      throw new IllegalStateException(
          "repeatlimit.store is jdbc, but the DataSource is a routing "
              + dataSource.getClass().getName()
              + ", which would store the records of one key in several databases. Set repeatlimit.jdbc.data-source to the name of a DataSource bean for one database.");
    }
  }

  /** Returns the pool behind Spring's own transparent proxies, so that the store can copy it. */
  static DataSource unwrapProxies(DataSource dataSource) {
    return (dataSource instanceof LazyConnectionDataSourceProxy
            || dataSource instanceof TransactionAwareDataSourceProxy)
        ? unwrapProxies(requireNonNull(((DelegatingDataSource) dataSource).getTargetDataSource()))
        : dataSource;
  }
}
