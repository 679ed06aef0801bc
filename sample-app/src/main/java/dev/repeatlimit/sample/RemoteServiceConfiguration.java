package dev.repeatlimit.sample;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class RemoteServiceConfiguration {
  @Bean
  RemoteServiceStub mailServer() {
    return new RemoteServiceStub();
  }

  @Bean
  RemoteServiceStub carrier() {
    return new RemoteServiceStub();
  }

  @Bean
  RemoteServiceStub accountant() {
    return new RemoteServiceStub();
  }
}
