package dev.repeatlimit.spring.bean;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Runs the body of an interface's default method with a proxy as {@code this}. */
final class DefaultMethods {
  private DefaultMethods() {}

  static @Nullable Object invoke(Object proxy, Method defaultMethod, @Nullable Object[] arguments)
      throws Throwable {
    Class<?> owner = defaultMethod.getDeclaringClass();
    boolean isJdkProxy = Proxy.isProxyClass(proxy.getClass());
    if (isJdkProxy && Modifier.isPublic(owner.getModifiers())) {
      return InvocationHandler.invokeDefault(proxy, defaultMethod, arguments);
    }
    // The interface may be in a closed module, such as java.base, but the proxy's subclass is not.
    Class<?> caller = isJdkProxy ? owner : proxy.getClass();
    return MethodHandles.privateLookupIn(caller, MethodHandles.lookup())
        .findSpecial(
            isJdkProxy ? owner : caller.getSuperclass(),
            defaultMethod.getName(),
            MethodType.methodType(defaultMethod.getReturnType(), defaultMethod.getParameterTypes()),
            caller)
        .asFixedArity()
        .bindTo(proxy)
        .invokeWithArguments(arguments);
  }
}
