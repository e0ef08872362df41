import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.LongConsumer;

/** ScheduledThreadPoolExecutor. */
final class Jdk implements Scheduler {
    /** The body of a fixed-rate job, which counts its own due times. */
    static final class Repeating implements Runnable {
        private final String name;
        private final long period;
        private final LongConsumer body;
        private long due;

        Repeating(String name, long firstDue, long period, LongConsumer body) {
            this.name = name;
            this.due = firstDue;
            this.period = period;
            this.body = body;
        }

        @Override
        public void run() {
            body.accept(due);
            due += period;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(Peers.CORES);

    @Override
    public void atFixedRate(String name, long period, LongConsumer body) {
        Runnable job = new Repeating(name, Scheduler.wallClock() + period, period, body);
        executor.scheduleAtFixedRate(job, period, period, NANOSECONDS);
    }

    /** It has no cron, but a fixed rate from a whole second fires at the same instants as this one. */
    @Override
    public Cron cron(String expression) {
        Peers.check(expression.equals(Jobs.EVERY_SECOND), "the JDK reads no cron expression");
        return (name, body) -> {
            long now = Scheduler.wallClock();
            long first = (now / SECOND + 1) * SECOND;
            executor.scheduleAtFixedRate(new Repeating(name, first, SECOND, body), first - now, SECOND, NANOSECONDS);
        };
    }

    @Override
    public void stop() {
        executor.shutdownNow();
    }
}
