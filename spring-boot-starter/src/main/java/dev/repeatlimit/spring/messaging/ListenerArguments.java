package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.support.MessageHeaderAccessor;

/** Finds acknowledgement handles and message headers among the arguments of a listener. */
final class ListenerArguments {
  private final GuardedClass guardedClass;
  private final Method annotatedMethod;
  private final @Nullable Object[] arguments;

  ListenerArguments(
      GuardedClass guardedClass, Method annotatedMethod, @Nullable Object[] arguments) {
    this.guardedClass = guardedClass;
    this.annotatedMethod = annotatedMethod;
    this.arguments = arguments;
  }

  /** Returns the arguments of {@code type}, and such elements of list arguments. */
  <T> Stream<T> findAll(Class<T> type) {
    return Arrays.stream(arguments)
        .<Object>flatMap(argument ->
            argument instanceof List<?> list ? list.stream() : Stream.ofNullable(argument))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Returns the values of header {@code name} in messages and in header maps. */
  Stream<Object> findHeaders(String name) {
    return findAll(Object.class).flatMap(argument -> Stream.ofNullable(findHeader(argument, name)));
  }

  /** Returns the arguments that {@link Header} binds to header {@code name}. */
  Stream<Object> findHeaderArguments(String name) {
    MethodParameter[] parameters =
        new AnnotatedMethod(guardedClass.getImplementation(annotatedMethod)).getMethodParameters();
    return IntStream.range(0, arguments.length)
        .filter(index -> name.equals(findHeaderName(parameters[index])))
        .boxed()
        .flatMap(index -> Stream.ofNullable(arguments[index]));
  }

  private static @Nullable String findHeaderName(MethodParameter parameter) {
    MergedAnnotation<Header> header =
        MergedAnnotations.from(parameter.getParameterAnnotations()).get(Header.class);
    if (!header.isPresent()) {
      return null;
    }
    return header.getString("name").isEmpty()
        ? parameter.getParameter().getName()
        : header.getString("name");
  }

  private static @Nullable Object findHeader(Object argument, String name) {
    return switch (argument) {
      case Message<?> message -> message.getHeaders().get(name);
      case MessageHeaders headers -> headers.get(name);
      case MessageHeaderAccessor accessor -> accessor.getHeader(name);
      default -> null;
    };
  }
}
