import { useGet } from "../kit/api";
import { Card, Loaded, Logo, mount } from "../kit/parts";

const Status = () => (
  <main class="stack">
    <Logo />
    <Card title="Status">
      <Loaded load={useGet("status")}>{(status) => <pre>{JSON.stringify(status, null, 2)}</pre>}</Loaded>
    </Card>
  </main>
);

mount(<Status />);
