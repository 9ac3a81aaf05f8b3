provider heapsort {
    /* Reading begins. */
    probe input_start();

    /* All `count` numbers have been read. */
    probe input_done(int count);

    /* The buffer is full and is about to grow. */
    probe buffer_resize_start();

    /* The buffer has grown. */
    probe buffer_resize_done();

    /* The numbers are about to be arranged as a heap. */
    probe heap_build_start();

    /* While the heap is built, `value` has sunk to `position`. The root is position 1. */
    probe heap_place(int position, int value);

    /* The numbers form a heap. */
    probe heap_build_done();

    /* The heap is about to be emptied, to print `count` numbers in order. */
    probe output_start(int count);

    /* All numbers have been written. */
    probe output_done();
};
