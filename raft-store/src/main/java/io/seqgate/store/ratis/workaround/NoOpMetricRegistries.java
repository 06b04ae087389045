package io.seqgate.store.ratis.workaround;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.metrics.LongCounter;
import org.apache.ratis.metrics.MetricRegistries;
import org.apache.ratis.metrics.MetricRegistryInfo;
import org.apache.ratis.metrics.RatisMetricRegistry;
import org.apache.ratis.metrics.Timekeeper;
import org.apache.ratis.util.TimeDuration;

/**
 * Disables Ratis's metrics. Ratis has no setting for that: it requires an implementation, and its
 * default one updates a dozen histograms for each commit, which nothing here reads. Ratis finds
 * this class through {@link java.util.ServiceLoader}, by its name in {@code META-INF/services}.
 */
public final class NoOpMetricRegistries extends MetricRegistries {
  @Override
  public RatisMetricRegistry create(MetricRegistryInfo info) {
    return new NoOpRegistry(info);
  }

  @Override
  public Optional<RatisMetricRegistry> get(MetricRegistryInfo info) {
    return Optional.of(new NoOpRegistry(info));
  }

  @Override
  public boolean remove(MetricRegistryInfo info) {
    return true;
  }

  @Override
  public Set<MetricRegistryInfo> getMetricRegistryInfos() {
    return Set.of();
  }

  @Override
  public Collection<RatisMetricRegistry> getMetricRegistries() {
    return List.of();
  }

  @Override
  public void clear() {}

  @Override
  public void addReporterRegistration(
      Consumer<RatisMetricRegistry> start, Consumer<RatisMetricRegistry> stop) {}

  @Override
  public void enableJmxReporter() {}

  @Override
  public void enableConsoleReporter(TimeDuration period) {}

  private record NoOpRegistry(MetricRegistryInfo info) implements RatisMetricRegistry, LongCounter {
    @Override
    public Timekeeper timer(String name) {
      return () -> () -> 0;
    }

    @Override
    public LongCounter counter(String name) {
      return this;
    }

    @Override
    public <T> void gauge(String name, Supplier<Supplier<T>> gauge) {}

    @Override
    public boolean remove(String name) {
      return true;
    }

    @Override
    public MetricRegistryInfo getMetricRegistryInfo() {
      return info;
    }

    @Override
    public void inc(long amount) {}

    @Override
    public void dec(long amount) {}

    @Override
    public long getCount() {
      return 0;
    }
  }
}
