import java.util.Arrays;
import java.util.Date;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import org.springframework.scheduling.support.CronSequenceGenerator;

/** The next firing of a cron expression in a zone, as in src/next_firing.rs. */
final class NextFiring {
    private static final long START_OF_2027 = 1_798_761_600L;
    private static final long YEAR = 365 * 24 * 3600;

    static void measure(String peer, int size, String kind) {
        String[] parts = kind.split(" ", 2);
        TimeZone zone = TimeZone.getTimeZone(parts[0]);
        UnaryOperator<Date> next = peer.equals("spring")
                ? new CronSequenceGenerator(parts[1], zone)::next
                : Quartz.expression(parts[1], zone)::getNextValidTimeAfter;

        Date[] starts = new Date[size];
        Arrays.setAll(starts, n -> new Date((START_OF_2027 + Integer.toUnsignedLong(Peers.scramble(n)) % YEAR) * 1000));
        long[] waits = new long[size];
        Peers.timePasses(3, size, () -> {
            long start = System.nanoTime();
            Arrays.setAll(waits, n -> (next.apply(starts[n]).getTime() - starts[n].getTime()) / 1000);
            return System.nanoTime() - start;
        });
        Peers.report("answer", Peers.percentile(waits, 50));
    }
}
