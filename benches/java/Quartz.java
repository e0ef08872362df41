import java.text.ParseException;
import java.util.Date;
import java.util.Properties;
import java.util.TimeZone;
import java.util.function.LongConsumer;
import org.quartz.CronExpression;
import org.quartz.CronScheduleBuilder;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;

/** Quartz, with its store in memory. */
final class Quartz implements Scheduler {
    /** Quartz makes one for each run. */
    public static final class Run implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            LongConsumer body = (LongConsumer) context.getJobDetail().getJobDataMap().get("body");
            body.accept(context.getScheduledFireTime().getTime() * MILLISECOND);
        }
    }

    private final org.quartz.Scheduler scheduler;

    Quartz() throws SchedulerException {
        Properties settings = new Properties();
        settings.setProperty("org.quartz.scheduler.skipUpdateCheck", "true");
        settings.setProperty("org.quartz.threadPool.threadCount", "8");
        settings.setProperty("org.quartz.scheduler.batchTriggerAcquisitionMaxCount", "8");
        scheduler = new StdSchedulerFactory(settings).getScheduler();
        scheduler.start();
    }

    /** Quartz wants a question mark in one of the day fields. */
    static CronExpression expression(String spring, TimeZone zone) {
        String[] fields = spring.split(" ");
        fields[fields[5].equals("*") ? 5 : 3] = "?";
        try {
            CronExpression expression = new CronExpression(String.join(" ", fields));
            expression.setTimeZone(zone);
            return expression;
        } catch (ParseException refusal) {
            throw new IllegalArgumentException(refusal);
        }
    }

    @Override
    public void atFixedRate(String name, long period, LongConsumer body) throws SchedulerException {
        var rate = SimpleScheduleBuilder.simpleSchedule().withIntervalInMilliseconds(period / MILLISECOND);
        Date first = new Date((Scheduler.wallClock() + period) / MILLISECOND);
        add(name, body, TriggerBuilder.newTrigger().startAt(first).withSchedule(rate.repeatForever()));
    }

    @Override
    public Cron cron(String expression) {
        var cron = CronScheduleBuilder.cronSchedule(expression(expression, ZONE));
        return (name, body) -> add(name, body, TriggerBuilder.newTrigger().withSchedule(cron));
    }

    private void add(String name, LongConsumer body, TriggerBuilder<?> trigger) throws SchedulerException {
        JobDetail job = JobBuilder.newJob(Run.class).withIdentity(name).build();
        job.getJobDataMap().put("body", body);
        scheduler.scheduleJob(job, trigger.withIdentity(name).build());
    }

    @Override
    public void stop() throws SchedulerException {
        scheduler.shutdown(true);
    }
}
