import java.util.Date;
import java.util.function.LongConsumer;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.support.CronTrigger;

/** Spring's ThreadPoolTaskScheduler, which is what runs {@code @Scheduled} methods. */
final class Spring implements Scheduler {
    /** Spring doesn't tell a run when it was due, so this notes what the trigger said. */
    private static final class CronJob implements Runnable, Trigger {
        private final String name;
        private final CronTrigger cron;
        private final LongConsumer body;
        private long due;

        CronJob(String name, CronTrigger cron, LongConsumer body) {
            this.name = name;
            this.cron = cron;
            this.body = body;
        }

        @Override
        public Date nextExecutionTime(TriggerContext context) {
            Date next = cron.nextExecutionTime(context);
            due = next.getTime() * MILLISECOND;
            return next;
        }

        @Override
        public void run() {
            body.accept(due);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();

    Spring() {
        scheduler.setPoolSize(Peers.CORES);
        scheduler.initialize();
    }

    @Override
    public void atFixedRate(String name, long period, LongConsumer body) {
        long now = Scheduler.wallClock();
        Runnable job = new Jdk.Repeating(name, now + period, period, body);
        scheduler.scheduleAtFixedRate(job, new Date((now + period) / MILLISECOND), period / MILLISECOND);
    }

    @Override
    public Cron cron(String expression) {
        CronTrigger cron = new CronTrigger(expression, ZONE);
        return (name, body) -> {
            CronJob job = new CronJob(name, cron, body);
            scheduler.schedule(job, (Trigger) job);
        };
    }

    @Override
    public void stop() {
        scheduler.shutdown();
    }
}
