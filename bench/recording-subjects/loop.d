provider loop {
    probe step(int first, int second);
};
