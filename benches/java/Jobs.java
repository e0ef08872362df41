import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Scheduled jobs, as in src/ticker.rs, src/crowd.rs and src/idle.rs. */
final class Jobs {
    static final String EVERY_SECOND = "* * * * * *";

    private static final long SECOND = Scheduler.SECOND;
    private static final int SECONDS = 3;
    private static final int EXPRESSIONS = 240;
    private static final int WARM_UP_JOBS = 30_000;
    private static final long NOT_RUN = Long.MIN_VALUE;

    private static volatile long firstSecond = Long.MAX_VALUE;

    static void ticker(String peer, int firings) throws Exception {
        // Spring and Quartz take whole milliseconds.
        long period = peer.equals("jdk") ? 5_100_000 : 5_000_000;
        Queue<Long> lateness = new ConcurrentLinkedQueue<>();
        Scheduler scheduler = startWarm(peer, "rate");
        scheduler.atFixedRate("tick", period, due -> lateness.add(Scheduler.wallClock() - due));
        Thread.sleep(100);
        long before = cpuTime();
        lateness.clear();
        TimeUnit.NANOSECONDS.sleep(period * firings);
        long cpu = cpuTime() - before;
        reportLateness(lateness.stream().mapToLong(late -> late).toArray(), cpu);
    }

    static void crowd(String peer, int jobs) throws Exception {
        AtomicLongArray slots = new AtomicLongArray(jobs * SECONDS);
        IntStream.range(0, slots.length()).forEach(slot -> slots.set(slot, NOT_RUN));
        AtomicBoolean doubled = new AtomicBoolean();
        Scheduler.Cron everySecond = startWarm(peer, peer.equals("jdk") ? "rate" : "cron").cron(EVERY_SECOND);
        for (int next = 0; next < jobs; next++) {
            int id = next;
            everySecond.add(name(id), due -> {
                long late = Scheduler.wallClock() - due;
                long second = due / SECOND - firstSecond;
                if (second >= 0 && second < SECONDS && slots.getAndSet((int) second * jobs + id, late) != NOT_RUN) {
                    doubled.set(true);
                }
            });
        }
        // The jobs move to the old generation, as in a service that has run for a while.
        System.gc();
        firstSecond = Scheduler.wallClock() / SECOND + 2;
        long before = cpuJustBefore(firstSecond);
        long cpu = cpuJustBefore(firstSecond + SECONDS) - before;

        long[] lateness = IntStream.range(0, slots.length()).mapToLong(slots::get).filter(late -> late != NOT_RUN).toArray();
        Peers.check(!doubled.get(), "a job ran twice for one firing");
        Peers.report("lost", slots.length() - lateness.length);
        reportLateness(lateness, cpu);
    }

    static void add(String peer, int jobs, String kind) throws Exception {
        Scheduler scheduler = startWarm(peer, kind);
        long empty = liveHeap();
        long time = addIdle(scheduler, jobs, kind);
        Peers.report("ns", (double) time / jobs);
        Peers.report("bytes", (double) (liveHeap() - empty) / jobs);
        Reference.reachabilityFence(scheduler);
    }

    /** A new scheduler, after others have added and fired enough jobs for their code to be compiled. */
    private static Scheduler startWarm(String peer, String kind) throws Exception {
        long warm = System.nanoTime() + SECOND;
        while (System.nanoTime() < warm) {
            Scheduler used = Scheduler.start(peer);
            addIdle(used, WARM_UP_JOBS, kind);
            for (int id = 0; id < 100; id++) {
                used.atFixedRate("warm-up-" + id, Scheduler.MILLISECOND, due -> Scheduler.wallClock());
            }
            Thread.sleep(150);
            used.stop();
        }
        // Stopped threads hold their scheduler's jobs until they have ended.
        Thread.sleep(50);
        return Scheduler.start(peer);
    }

    /** Returns the time that it took, without parsing the shared expressions. */
    private static long addIdle(Scheduler scheduler, int jobs, String kind) throws Exception {
        Scheduler.Cron[] crons = new Scheduler.Cron[kind.equals("cron") ? EXPRESSIONS : 0];
        for (int n = 0; n < crons.length; n++) {
            long hour = (Scheduler.wallClock() / SECOND / 3600 + 9 + n % 8) % 24;
            String weekdays = new String[] {"*", "MON-FRI", "TUE,THU,SAT"}[n % 3];
            crons[n] = scheduler.cron("0 " + n / 8 + " " + hour + " * * " + weekdays);
        }
        long start = System.nanoTime();
        for (int id = 0; id < jobs; id++) {
            if (crons.length > 0) {
                crons[id % crons.length].add(name(id), due -> {});
            } else {
                scheduler.atFixedRate(name(id), (3600 + (Peers.scramble(id) >>> 20)) * SECOND, due -> {});
            }
        }
        return System.nanoTime() - start;
    }

    /** As long as the Rust side's; String.format would cost more than adding the job. */
    private static String name(int id) {
        return "reminder-" + (1_000_000 + id);
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getCollectionUsage() != null)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static long cpuJustBefore(long second) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(second * SECOND - SECOND / 20 - Scheduler.wallClock());
        return cpuTime();
    }

    /** Of Java's threads, without the collector's and the compiler's. */
    private static long cpuTime() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).filter(time -> time > 0).sum();
    }

    private static void reportLateness(long[] lateness, long cpu) {
        Peers.report("p50", Peers.percentile(lateness, 50));
        Peers.report("p99", Peers.percentile(lateness, 99));
        Peers.report("cpu", (double) cpu / lateness.length);
    }
}
