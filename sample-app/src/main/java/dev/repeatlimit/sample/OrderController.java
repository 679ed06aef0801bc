package dev.repeatlimit.sample;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
  private final Orders orders;

  OrderController(Orders orders) {
    this.orders = orders;
  }

  @PostMapping("/tokens")
  Map<String, UUID> createToken() {
    return Map.of("token", UUID.randomUUID());
  }

  @PostMapping("/orders")
  @ResponseStatus(HttpStatus.CREATED)
  Map<String, Long> create(@RequestBody Orders.Order order) {
    return Map.of("id", orders.create(order));
  }

  @GetMapping("/orders/tokens")
  List<String> listTokens() {
    return orders.listTokens();
  }
}
