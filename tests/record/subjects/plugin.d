provider plugin {
    probe loaded();
    probe called(int value);
};
