package dev.repeatlimit.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.spring.MybatisSqlSessionFactoryBean;
import com.baomidou.mybatisplus.spring.service.IService;
import com.baomidou.mybatisplus.spring.service.impl.ServiceImpl;
import dev.repeatlimit.RepeatExecuteLimit;
import java.util.List;
import javax.sql.DataSource;
import org.apache.ibatis.session.SqlSessionFactory;
import org.junit.jupiter.api.Test;
import org.mybatis.spring.mapper.MapperFactoryBean;
import org.springframework.context.annotation.Bean;

public class MyBatisPlusTest {
  @TableName("booking")
  public static class Row {
    public String id;
  }

  public interface Rows extends BaseMapper<Row> {}

  public interface Bookings extends IService<Row> {
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void book(String id);
  }

  public static class DefaultBookings extends ServiceImpl<Rows, Row> implements Bookings {
    @Override
    @org.springframework.transaction.annotation.Transactional
    public void book(String id) {
      Row row = new Row();
      row.id = id;
      save(row);
    }
  }

  static class Mappers {
    @Bean
    MybatisSqlSessionFactoryBean sessions(DataSource dataSource) {
      MybatisSqlSessionFactoryBean sessions = new MybatisSqlSessionFactoryBean();
      sessions.setDataSource(dataSource);
      return sessions;
    }

    @Bean
    MapperFactoryBean<Rows> countRows(SqlSessionFactory sessions) {
      MapperFactoryBean<Rows> rows = new MapperFactoryBean<>(Rows.class);
      rows.setSqlSessionFactory(sessions);
      return rows;
    }
  }

  @Test
  void serviceImpl_guarded_keepsInheritedMethods() {
    TestApplications.createInMemory(
            TransactionsTest.Database.class,
            TransactionsTest.OnJdbc.class,
            Mappers.class,
            DefaultBookings.class)
        .run(context -> {
          Bookings bookings = context.getBean(DefaultBookings.class);
          TestApplications.assertGuarded(() -> bookings.book("a"));
          Row row = new Row();
          row.id = "b";
          assertThat(bookings.saveBatch(List.of(row))).isTrue();
          assertThat(bookings.lambdaQuery().count()).isEqualTo(2);
          assertThat(bookings.getById("a").id).isEqualTo("a");
        });
  }
}
