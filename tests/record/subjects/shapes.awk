# Writes an x86-64 program in which one-byte sites are followed by random instructions, and other
# code jumps to each of those. It prints a checksum of what they did, and the number of hits.
function pick(count) { return int(rand() * count) }

function instruction(label,    choice) {
    choice = pick(19)
    if (choice == 0) return "cmc"
    if (choice == 1) return "cltq"
    if (choice == 2) return "adc %ecx, %eax"
    if (choice == 3) return "rol $" 1 + pick(30) ", %rax"
    if (choice == 4) return "add $" pick(2000000000) - 1000000000 ", %eax"
    if (choice == 5) return "mov $" pick(2000000000) - 1000000000 ", %ecx"
    if (choice == 6) return "xor cell(%rip), %rax"
    if (choice == 7) return "addl $" pick(100) ", cell(%rip)"
    if (choice == 8) return "add %rax, -" 8 + 8 * pick(4) "-32(%rsp)"
    if (choice == 9) return "sub -" 8 + 8 * pick(4) "-32(%rsp), %rcx"
    if (choice == 10) return "xor " 8 * pick(32) "(%rbx), %rcx"
    if (choice == 11) return "call mix"
    if (choice == 12) return "jc " label "_end"
    if (choice == 13) return "{disp32} js " label "_end"
    if (choice == 14) return "jmp " label "_end"
    if (choice == 15) return "{disp32} jmp " label "_end"
    if (choice == 16) return "lea " pick(200) - 100 "(%rax,%rcx,2), %rcx"
    if (choice == 17) return "xchg %eax, %ecx"
    return "ret"
}

BEGIN {
    srand(seed)
    print "#include <sys/sdt.h>\n.text"
    for (shape = 0; shape < count; shape++) {
        label = "s" shape
        sites = pick(8) ? 1 : 2
        print label "_site:"
        for (i = 0; i < sites; i++)
            print "STAP_PROBE1(shape, " label "_" i ", 8@%rax)"
        hits += sites
        for (i = 0; i < 4; i++)
            print label "_" i ": " instruction(label)
        print label "_end: ret\n.p2align " pick(5)
    }
    print "mix: imul $31, %rax\nmov (%rsp), %rdx\nlea mix(%rip), %rsi\nsub %rsi, %rdx\nadd %rdx, %rax\nret"
    print ".globl main\nmain: push %rbx\nlea cell(%rip), %rbx\nxor %eax, %eax\nxor %ecx, %ecx"
    for (i = 0; i < 8; i++)
        print "mov %rax, -" 32 + 8 * i "(%rsp)"
    for (shape = 0; shape < count; shape++) {
        print "add %rcx, %rax\ncall s" shape "_site"
        for (i = 0; i < 4; i++)
            print "add %rcx, %rax\ncall s" shape "_" i
    }
    print "lea format(%rip), %rdi\nmov %rax, %rsi\nxor %eax, %eax\ncall printf@PLT\nxor %eax, %eax"
    print "pop %rbx\nret\n.data\ncell: .fill 32, 8, 0x12345\nformat: .asciz \"%lx " hits "\\n\""
    print ".section .note.GNU-stack, \"\", @progbits"
}
