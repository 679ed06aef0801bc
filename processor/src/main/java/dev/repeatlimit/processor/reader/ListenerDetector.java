package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.TypeElement;

/** Recognizes the methods that a message broker's client invokes. */
final class ListenerDetector {
  private static final Pattern LISTENER_ANNOTATION =
      Pattern.compile("(Kafka|Rabbit|Jms|Pulsar|Sqs)(Listeners?|Handler)");
  private static final Pattern LISTENER_INTERFACE =
      Pattern.compile(
          "(jakarta\\.jms|org\\.springframework\\.(amqp|jms|kafka)|org\\.apache\\.rocketmq)\\..*(Message|RocketMQ(Reply)?)Listener\\w*");
  private static final Pattern FUNCTION_INTERFACE =
      Pattern.compile("java\\.util\\.function\\.(Bi)?(Consumer|Function)");
  private static final String STREAM_BINDER = "org.springframework.cloud.stream.binder.Binder";

  private ListenerDetector() {}

  /** Returns the annotation or interface that makes {@code member} of {@code type} a listener. */
  static Optional<String> findListenerKind(
      MethodHierarchy.Member member, TypeElement type, Mirrors mirrors) {
    Stream<String> annotations =
        member.declarations().stream()
            .flatMap(declaration -> declaration.getAnnotationMirrors().stream())
            .flatMap(annotation ->
                Stream.concat(
                    Stream.of(annotation),
                    annotation.getAnnotationType().asElement().getAnnotationMirrors().stream()))
            .map(
                annotation -> annotation.getAnnotationType().asElement().getSimpleName().toString())
            .filter(LISTENER_ANNOTATION.asMatchPredicate())
            .map(name -> "@" + name);
    Stream<String> interfaces =
        member.declarations().stream()
            .map(Mirrors::getOwner)
            .flatMap(owner ->
                LISTENER_INTERFACE.matcher(owner.getQualifiedName()).matches()
                    ? Stream.of(owner.getSimpleName().toString())
                    : FUNCTION_INTERFACE.matcher(owner.getQualifiedName()).matches()
                            && mirrors.isTypeVisible(type, STREAM_BINDER)
                        ? Stream.of("Spring Cloud Stream")
                        : Stream.empty());
    return Stream.concat(annotations, interfaces).findFirst();
  }
}
