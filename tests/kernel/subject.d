provider subject {
    probe before(int n);
    probe after(int n);
};
