import java.time.Instant;
import java.util.TimeZone;
import java.util.function.LongConsumer;

/** A peer that runs jobs. Times are in nanoseconds, and a body is told when it was due on the wall clock. */
interface Scheduler {
    long MILLISECOND = 1_000_000;
    long SECOND = 1000 * MILLISECOND;
    TimeZone ZONE = TimeZone.getTimeZone("Europe/Warsaw");

    /** Makes jobs that share a schedule. */
    interface Cron {
        void add(String name, LongConsumer body) throws Exception;
    }

    /** Adds a job that first runs after one period. */
    void atFixedRate(String name, long period, LongConsumer body) throws Exception;

    Cron cron(String expression) throws Exception;

    void stop() throws Exception;

    static Scheduler start(String peer) throws Exception {
        return switch (peer) {
            case "jdk" -> new Jdk();
            case "spring" -> new Spring();
            case "quartz" -> new Quartz();
            default -> throw new IllegalArgumentException("no such scheduler: " + peer);
        };
    }

    static long wallClock() {
        Instant now = Instant.now();
        return now.getEpochSecond() * SECOND + now.getNano();
    }
}
