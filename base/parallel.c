#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/interrupt.h"

enum {
	MOST_THREADS = 8
};

struct pool {
	parallel_job *job;
	void *context;
	size_t count;
	atomic_size_t next;
	pthread_mutex_t mutex; /* guards the two below */
	size_t first_failure;
	struct err *err;
};

static void *work(void *argument)
{
	struct pool *pool = argument;
	struct err err;
	size_t index;

	while ((index = pool->next++) < pool->count) {
		if (interrupt_check(&err) == 0 && pool->job(pool->context, index, &err) == 0)
			continue;
		pool->next = pool->count;
		pthread_mutex_lock(&pool->mutex);
		if (index < pool->first_failure) {
			pool->first_failure = index;
			*pool->err = err;
		}
		pthread_mutex_unlock(&pool->mutex);
	}
	return NULL;
}

size_t parallel_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) < 0 ? 1 : (size_t)CPU_COUNT(&allowed);
}

int parallel_for(size_t count, size_t threads, parallel_job *job, void *context, struct err *err)
{
	struct pool pool = {
		.job = job,
		.context = context,
		.count = count,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.first_failure = count,
		.err = err,
	};
	pthread_t helpers[MOST_THREADS - 1];
	size_t started = 0;

	while (started + 1 < threads && started + 1 < count && started + 1 < MOST_THREADS &&
	       pthread_create(&helpers[started], NULL, work, &pool) == 0)
		started++;
	work(&pool);
	while (started > 0)
		pthread_join(helpers[--started], NULL);
	return pool.first_failure < count ? -1 : 0;
}
