import { Observable } from '../widgets/observable.ts';

/** Whether the most recent request reached the server. */
class Connection extends Observable {
  isOffline = false;
  reconnectCount = 0;

  setOffline(isOffline: boolean): void {
    if (isOffline === this.isOffline) return;
    this.isOffline = isOffline;
    if (!isOffline) this.reconnectCount++;
    this.notify();
  }
}

export const connection = new Connection();
