// One operand of all the jobs of one block, as one stream of steps through a ring of stages.
#pragma once
#include "tile.cuh"

// A product, and how the blocks share it.
struct Work {
    Problem p;
    Schedule schedule;
    int workers;
    float *partials;
};

// Every other job walks K backwards, starting on what the last one left in L2.
template <class Operand, int DEPTH, int SLOTS> struct Stream {
    const Work &work;
    const uint32_t first;
    uint32_t reading = first, writing = first;
    int index = blockIdx.x, direction = DEPTH;
    int steps_left = work.schedule.job(index).steps; // of the job that is being copied
    typename Operand::Source source = Operand::source(work.p, work.schedule.job(index));

    // Copies a whole step, while the ring fills.
    __device__ void fill()
    {
        source.copy(writing);
        writing += Operand::BYTES;
        Operand::move(source, direction);
        count(1);
    }

    // The stage that was being read is the next to be written.
    __device__ void turn()
    {
        Operand::move(source, direction);
        writing = reading;
        reading = reading == first + (SLOTS - 1) * Operand::BYTES ? first : reading + Operand::BYTES;
    }

    // Past the last job the stream stands still on a step that exists, which keeps the main loop regular.
    __device__ void count(int steps)
    {
        if ((steps_left -= steps) != 0)
            return;
        const bool more = index + work.workers < work.schedule.jobs();
        index += more ? work.workers : 0;
        direction = more ? -direction : 0;
        Job job = work.schedule.job(index);
        steps_left = more ? job.steps : INT32_MAX;
        if (direction < 0)
            job.first += job.steps - 1;
        source = Operand::source(work.p, job);
    }
};
