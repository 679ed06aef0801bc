package dev.repeatlimit.sample;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.Executables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.springframework.context.ConfigurableApplicationContext;

@org.junit.jupiter.api.Tag("slow")
class BrowserTest {
  private static ChromeDriver startChromium() {
    ChromeOptions options = new ChromeOptions().setBinary(Executables.findOnPath("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=800,640",
        "--user-data-dir=" + Executables.createTempDirectory());
    if (Executables.isRoot()) {
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(new File(Executables.findOnPath("chromedriver")))
            .build(),
        options);
  }

  @Test
  void orderForm_singleClickOrHundredDuplicates_createsOneOrderEach() throws IOException {
    ChromeDriver browser = startChromium();
    try (ConfigurableApplicationContext shop = Shop.start("--serve", "--server.port=0")) {
      browser.get(ShopClient.of(shop).baseUrl());
      click(browser, "buy");
      assertThat(browser.findElement(By.id("buy")).isEnabled()).isFalse();
      assertThat(awaitSummary(browser)).isEqualTo("1 made an order");

      click(browser, "fresh");
      click(browser, "burst");
      assertThat(awaitSummary(browser)).startsWith("1 made an order").doesNotContain("failed");
      assertThat(browser.findElements(By.cssSelector("#dots .running, #dots .done"))).hasSize(99);
      assertThat(shop.getBean(Orders.class).listTokens()).hasSize(2).doesNotHaveDuplicates();
      Files.write(Path.of("target/shop.png"), browser.getScreenshotAs(OutputType.BYTES));
    } finally {
      browser.quit();
    }
  }

  private static void click(ChromeDriver browser, String id) {
    waitUntil(id + " is enabled", () -> browser.findElement(By.id(id)).isEnabled());
    browser.findElement(By.id(id)).click();
  }

  private static String awaitSummary(ChromeDriver browser) {
    waitUntil(
        "the outcome shows", () -> !browser.findElement(By.id("summary")).getText().isEmpty());
    return browser.findElement(By.id("summary")).getText();
  }
}
