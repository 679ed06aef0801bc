package dev.repeatlimit.spring.transaction;

import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.interceptor.DelegatingTransactionAttribute;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;

/**
 * Makes a guarded method roll back on a checked exception too, unless {@code noRollbackFor}
 * matches, so that its key can be released. All other methods keep the attributes of {@code
 * delegate}.
 */
record CheckedExceptionRollback(TransactionAttributeSource delegate)
    implements TransactionAttributeSource {
  static synchronized void install(TransactionAspectSupport interceptor) {
    TransactionAttributeSource source = interceptor.getTransactionAttributeSource();
    if (source != null && !(source instanceof CheckedExceptionRollback)) {
      interceptor.setTransactionAttributeSource(new CheckedExceptionRollback(source));
    }
  }

  @Override
  public boolean isCandidateClass(Class<?> targetClass) {
    return delegate.isCandidateClass(targetClass);
  }

  @Override
  public @Nullable TransactionAttribute getTransactionAttribute(
      Method method, @Nullable Class<?> targetClass) {
    TransactionAttribute attribute = delegate.getTransactionAttribute(method, targetClass);
    GuardedClass guardedClass =
        GuardedClass.find(targetClass == null ? method.getDeclaringClass() : targetClass);
    return attribute instanceof RuleBasedTransactionAttribute rules
            && guardedClass != null
            && guardedClass.findAnnotatedMethod(method) != null
        ? new GuardedAttribute(rules)
        : attribute;
  }

  @SuppressWarnings("serial")
  private static final class GuardedAttribute extends DelegatingTransactionAttribute {
    private final RuleBasedTransactionAttribute rules;

    GuardedAttribute(RuleBasedTransactionAttribute rules) {
      super(rules);
      this.rules = rules;
    }

    @Override
    public boolean rollbackOn(Throwable failure) {
      return rules.rollbackOn(failure)
          || rules.getRollbackRules().stream()
              .noneMatch(
                  rule -> rule instanceof NoRollbackRuleAttribute && rule.getDepth(failure) >= 0);
    }
  }
}
