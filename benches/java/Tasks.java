import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/** Tasks on a ThreadPoolExecutor, as in src/tasks.rs. */
final class Tasks {
    private static final int BATCH = 1000;
    private static final int PRODUCERS = 4;

    private interface Pass {
        void submitAll() throws InterruptedException, ExecutionException;
    }

    private final ExecutorService pool;
    private final int size;
    private final boolean withText;
    private final AtomicIntegerArray marks;

    Tasks(int threads, int size, String kind) {
        this.pool = Executors.newFixedThreadPool(threads);
        this.size = size;
        this.withText = kind.equals("text");
        this.marks = new AtomicIntegerArray(size);
    }

    void measure(String measure) throws Exception {
        switch (measure) {
            case "forget" -> untilAllRan(() -> forget(0, size));
            case "producers" -> untilAllRan(this::fromSeveralThreads);
            case "batches" -> untilAllRan(this::inBatches);
            case "round-trip" -> roundTrips();
            default -> throw new IllegalArgumentException("no such measurement: " + measure);
        }
    }

    private int mark(int id) {
        marks.setOpaque(id, marks.getOpaque(id) + Peers.scramble(id));
        return Peers.scramble(id);
    }

    private int digest(int id, String text) {
        int hash = 0;
        for (int at = 0; at < text.length(); at++) {
            hash = (hash ^ text.charAt(at)) * 0x01000193;
        }
        Peers.check(hash != 1, "the hash is used, so that it is computed");
        return mark(id);
    }

    /** execute, which makes no Future, is the faster way when nobody waits. */
    private void forget(int first, int end) {
        for (int next = first; next < end; next++) {
            int id = next;
            if (withText) {
                String text = "x".repeat(16 + (Peers.scramble(id) >>> 24));
                pool.execute(() -> digest(id, text));
            } else {
                pool.execute(() -> mark(id));
            }
        }
    }

    private Future<Integer> submit(int id) {
        return pool.submit(() -> mark(id));
    }

    private void fromSeveralThreads() {
        for (int n = 0; n < PRODUCERS; n++) {
            int first = size * n / PRODUCERS;
            int end = size * (n + 1) / PRODUCERS;
            new Thread(() -> forget(first, end)).start();
        }
    }

    private void inBatches() throws InterruptedException, ExecutionException {
        List<Future<Integer>> handles = new ArrayList<>(BATCH);
        for (int first = 0; first < size; first += BATCH) {
            for (int id = first; id < Math.min(size, first + BATCH); id++) {
                handles.add(submit(id));
            }
            for (int n = 0; n < handles.size(); n++) {
                Peers.check(handles.get(n).get() == Peers.scramble(first + n), "a wrong result");
            }
            handles.clear();
        }
    }

    private void roundTrips() throws Exception {
        for (int warmUp = 0; warmUp < 30_000; warmUp++) {
            submit(0).get();
        }
        marks.set(0, 0);
        long[] trips = new long[size];
        for (int id = 0; id < size; id++) {
            Thread.sleep(1);
            long start = System.nanoTime();
            submit(id).get();
            trips[id] = System.nanoTime() - start;
        }
        checkAndClear();
        Peers.report("ns", Peers.percentile(trips, 50));
    }

    private void untilAllRan(Pass pass) {
        Peers.timePasses(3, size, () -> {
            long start = System.nanoTime();
            try {
                pass.submitAll();
            } catch (InterruptedException | ExecutionException failure) {
                throw new IllegalStateException(failure);
            }
            for (int id = 0; id < size; id++) {
                while (marks.getOpaque(id) == 0) {
                    LockSupport.parkNanos(100_000);
                }
            }
            long time = System.nanoTime() - start;
            checkAndClear();
            return time;
        });
    }

    private void checkAndClear() {
        for (int id = 0; id < size; id++) {
            Peers.check(marks.getAndSet(id, 0) == Peers.scramble(id), "a task did not run once");
        }
    }
}
